//! The plygrid gRPC API and a client for it.
