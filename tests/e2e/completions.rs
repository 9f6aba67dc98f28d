//! Shells complete plygrid's commands, flags and values.

use std::process::Command;

use plygrid_testkit::program;

use crate::harness::Sandbox;

/// Does what bash does on a tab: calls the function that the script has registered.
const PRESS_TAB: &str = r#"
    source "$0"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    [[ $(complete -p plygrid) =~ -F\ ([^ ]+) ]] || exit 1
    "${BASH_REMATCH[1]}" plygrid "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
    echo "${COMPREPLY[*]}"
"#;

#[test]
fn bash_completes_commands_flags_values_and_files() {
    let sandbox = Sandbox::new();
    sandbox.write("script", sandbox.run("completions bash").output());
    for (typed, offered) in [
        ("plygrid pos", "position"),
        ("plygrid cache ex", "export"),
        ("plygrid cache clear --dam", "--damaged"),
        ("plygrid cache stats --red", "--redis"),
        ("plygrid analyze --effort a", "adaptive"),
        ("plygrid analyse -o fam", "famous.pgn"),
    ] {
        let mut bash = Command::new(program("bash"));
        bash.args(["--norc", "-c", PRESS_TAB, "./script"]).args(typed.split(' '));
        let ended = sandbox.start(bash.current_dir(sandbox.path(""))).wait();
        assert_eq!(ended.output().trim(), offered, "{typed}");
    }
}

#[test]
fn each_shell_gets_a_script_in_its_own_language() {
    let sandbox = Sandbox::new();
    for (shell, registration) in [
        ("zsh", "#compdef plygrid"),
        ("fish", "complete -c plygrid"),
        ("powershell", "Register-ArgumentCompleter"),
        ("elvish", "edit:completion:arg-completer[plygrid]"),
    ] {
        let script = sandbox.run(&format!("completions {shell}")).output();
        assert!(script.contains(registration) && script.contains("multipv"), "{shell}");
    }
    sandbox.run("completions csh").exits(2).says("bash");
}
