fn main() {
    // The cc crate needs it to compile the C++ host from a test.
    println!(
        "cargo::rustc-env=TARGET={}",
        std::env::var("TARGET").unwrap_or_default()
    );
}
