//! Per-pixel state machines over the foreground masks of a long-term and a short-term model.
//!
//! [`complementary`] drives a selective and a blind model, and [`dual`] follows two blind ones
//! (Heras Evangelio, 2014, sections 5.3.2 and 4.4). Each is a table of constants, and a `Machine`
//! that steps 32 pixels at once: pixel `i` is bit `i` of every word.
//!
//! A table has a column for each input `(long-term, short-term)`, in which 1 is foreground. Their
//! order is (0,0), (0,1), (1,0), (1,1).
#![no_std]

mod sliced;

pub mod complementary;
pub mod dual;
