//! The compile worker pool of the tierce JavaScript engine.
