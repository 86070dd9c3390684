//! Memory layouts shared by the runtime and the compilers of the tierce JavaScript engine.
