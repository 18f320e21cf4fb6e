fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=trace.proto");
    prost_build::compile_fds(protox::compile(["trace.proto"], ["."])?)?;
    Ok(())
}
