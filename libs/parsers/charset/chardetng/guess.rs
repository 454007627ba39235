//! Exports chardetng to WebAssembly. An instance answers once, so nothing is freed.

#[no_mangle]
pub extern "C" fn allocate(size: usize) -> *mut u8 {
    vec![0; size].leak().as_mut_ptr()
}

/// Returns the address of the encoding's name in the upper half, and its length in the lower.
#[no_mangle]
pub unsafe extern "C" fn guess(data: *const u8, size: usize, whole: bool, domain: *const u8, domain_size: usize) -> u64 {
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(std::slice::from_raw_parts(data, size), whole);
    let name = detector.guess(Some(std::slice::from_raw_parts(domain, domain_size)), true).name();
    (name.as_ptr() as u64) << 32 | name.len() as u64
}
