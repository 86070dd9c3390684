//! The baseline and optimizing compilers of the tierce JavaScript engine.
