//! The bytecode of the tierce JavaScript engine, and its generator.
