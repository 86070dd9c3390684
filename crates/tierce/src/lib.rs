//! An embeddable JavaScript engine with an optimizing compiler.
