fn main() {
    println!("cargo::rerun-if-changed=src/bridge.rs");
    println!("cargo::rerun-if-changed=../trace/include");
    #[cfg(feature = "bridge")]
    cxx_build::bridge("src/bridge.rs")
        .include("../trace/include")
        .std("c++17")
        .compile("genmc-trace-bridge");
}
