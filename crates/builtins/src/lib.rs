//! The standard library of the tierce JavaScript engine.
