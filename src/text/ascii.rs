//! Runs of ASCII letters and digits, eight bytes at a time. Byte by byte, the processor guesses the end of nearly
//! every word wrongly, which is half of what analysis costs.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;
/// Setting this bit puts a letter in lower case, and digits have it already.
const CASE_BITS: u64 = ONES * 0x20;

/// Appends in lower case the run that `bytes` starts with. Gives its length, and whether it has a capital after its
/// first byte.
#[inline]
pub fn push_run(bytes: &[u8], output: &mut Vec<u8>) -> (usize, bool) {
    let (first, mut length, mut capitals) = (output.len(), 0, 0);
    loop {
        let chunk = first_eight(&bytes[length..]);
        let letters = in_range(chunk | CASE_BITS, b'a', b'z');
        let others = !(letters | in_range(chunk, b'0', b'9')) & HIGH_BITS;
        let (in_run, after_first) = (others.wrapping_sub(1) & !others, if length == 0 { !0xff } else { !0 });
        capitals |= in_range(chunk, b'A', b'Z') & in_run & after_first;
        output.extend_from_slice(&(chunk | CASE_BITS).to_le_bytes());
        length += others.trailing_zeros() as usize / 8;
        if others != 0 {
            output.truncate(first + length);
            return (length, capitals != 0);
        }
    }
}

/// The first byte is the lowest, and missing ones are zero.
#[inline]
fn first_eight(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk),
        None => bytes.iter().rfold(0, |chunk, &byte| chunk << 8 | u64::from(byte)),
    }
}

/// The high bit of each byte that is from `low` to `high`. A sum carries into that bit when the byte reaches a bound.
#[inline]
fn in_range(chunk: u64, low: u8, high: u8) -> u64 {
    let reaches = |bound: u8| (chunk & !HIGH_BITS) + ONES * u64::from(0x80 - bound);
    reaches(low) & !reaches(high + 1) & !chunk & HIGH_BITS
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::property::config(1024))]

        #[test]
        fn a_run_is_what_it_is_byte_by_byte(run in "[a-z0-9]{0,9}[A-Za-z]?[a-z]{0,9}", rest in any::<Vec<u8>>()) {
            let bytes = [run.as_bytes(), &rest].concat();
            let run = &bytes[..bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
            let mut output = b"x ".to_vec();
            let expected = (run.len(), run.iter().skip(1).any(u8::is_ascii_uppercase));
            prop_assert_eq!(super::push_run(&bytes, &mut output), expected);
            prop_assert_eq!(&output[2..], run.to_ascii_lowercase());
        }
    }
}
