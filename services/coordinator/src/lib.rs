//! The plygrid coordinator: API, scheduler and cache.
