//! A game written against release 1. It must build, and print the same, with every later one.
