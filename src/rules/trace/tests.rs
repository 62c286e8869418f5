//! Validity and integrity, case by case.
