//! Ties an engine and all its descendants to our life, and keeps the terminal's Ctrl-C from them.
//!
//! They die when the [`Tether`] is dropped, and also when we are killed with no chance to drop it.

pub use system::Tether;

#[cfg(unix)]
mod system {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// `read` fails when our end of the pipe closes, which the kernel sees to however we end. We
    /// have then not told the engine to quit, so it gets a moment to notice the end of its input,
    /// and another to clean up.
    const GUARDIAN: &str = "trap '' HUP INT TERM; \
        read -r _ || { sleep 0.2; kill -s TERM 0; sleep 0.2; }; kill -s KILL 0";

    /// A shell that leads the engine's process group, and kills the group when we let go.
    #[derive(Debug)]
    pub struct Tether(Child);

    impl Tether {
        pub fn spawn(engine: &mut Command) -> io::Result<(Child, Self)> {
            // The guardian comes first, so that the engine is never without one.
            let guardian = Command::new("/bin/sh")
                .args(["-c", GUARDIAN])
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .map_err(|error| io::Error::other(format!("/bin/sh, to watch it: {error}")))?;
            let tether = Self(guardian);
            let child = engine.process_group(tether.0.id().cast_signed()).spawn()?;
            Ok((child, tether))
        }
    }

    impl Drop for Tether {
        fn drop(&mut self) {
            // Either call fails only if the guardian is already gone.
            let _ = self.0.stdin.as_mut().map(|pipe| pipe.write_all(b"\n"));
            let _ = self.0.wait();
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// A job object, whose processes Windows kills when its last handle closes.
    #[derive(Debug)]
    pub struct Tether {
        _job: Job,
    }

    impl Tether {
        pub fn spawn(engine: &mut Command) -> io::Result<(Child, Self)> {
            let mut limits = ExtendedLimitInfo::new();
            limits.limit_kill_on_job_close();
            let job = Job::create_with_limit_info(&limits).map_err(io::Error::other)?;
            let mut child = engine.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
            if let Err(error) = job.assign_process(child.as_raw_handle() as isize) {
                let _ = child.kill();
                return Err(io::Error::other(error));
            }
            Ok((child, Self { _job: job }))
        }
    }
}
