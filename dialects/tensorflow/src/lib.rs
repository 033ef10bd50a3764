//! TensorFlow's dialects and graph passes for regionir.
