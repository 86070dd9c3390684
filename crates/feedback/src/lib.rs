//! What the runtime of the tierce JavaScript engine tells its compilers.
