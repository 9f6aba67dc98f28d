//! The plygrid worker: slots that run engines for a coordinator.
