//! `trace/src/record.rs` is what bindgen makes of the C header. `UPDATE_BINDINGS=1` rewrites it.

use bindgen::callbacks::{DeriveInfo, EnumVariantValue, ItemInfo, ParseCallbacks, TypeKind};
use heck::ToUpperCamelCase;
use std::path::Path;

/// Drops the prefixes that C needs for want of namespaces.
#[derive(Debug)]
struct RustNames;

impl ParseCallbacks for RustNames {
    fn item_name(&self, item: ItemInfo) -> Option<String> {
        item.name.strip_prefix("Gt").map(str::to_owned)
    }

    fn enum_variant_name(
        &self,
        enum_name: Option<&str>,
        variant: &str,
        _: EnumVariantValue,
    ) -> Option<String> {
        let prefix = enum_name?.trim_start_matches("enum ");
        variant
            .to_upper_camel_case()
            .strip_prefix(prefix)
            .map(str::to_owned)
    }

    fn add_derives(&self, info: &DeriveInfo) -> Vec<String> {
        match info.kind {
            TypeKind::Enum => vec!["strum::FromRepr".into(), "strum::VariantArray".into()],
            _ => Vec::new(),
        }
    }
}

#[test]
fn committed_bindings_match_the_header() {
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("../trace");
    let generated = bindgen::builder()
        .header(model.join("include/genmc_trace_record.h").to_string_lossy())
        .clang_arg("-ffreestanding")
        .allowlist_type("Gt.*")
        .rustified_enum("Gt.*")
        .derive_hash(true)
        .derive_eq(true)
        .derive_ord(true)
        .disable_header_comment()
        .raw_line("// Generated from ../include/genmc_trace_record.h by tests/tests/bindings.rs.")
        .formatter(bindgen::Formatter::Prettyplease)
        .parse_callbacks(Box::new(RustNames))
        .generate()
        .unwrap()
        .to_string();
    let path = model.join("src/record.rs");
    if std::env::var_os("UPDATE_BINDINGS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), generated);
}
