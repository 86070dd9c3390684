//! The regular expression engine of the tierce JavaScript engine.
