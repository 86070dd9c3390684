//! The objects, interpreter and tiers of the tierce JavaScript engine.
