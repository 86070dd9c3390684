//! The parser of the tierce JavaScript engine.
