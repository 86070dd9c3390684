//! The garbage-collected heap of the tierce JavaScript engine.
