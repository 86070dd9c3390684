//! The portable macro assembler and executable memory of the tierce JavaScript engine.
