//! Macros that use an item in each way that a caller can. Their code is compiled, and never run.

pub fn any<T>() -> T {
    unreachable!("this code is only compiled")
}

macro_rules! compiles {
    ($($code:tt)*) => { const _: fn() = || { $($code)* }; };
}

/// A literal of each struct, which a new field breaks.
macro_rules! structs {
    ($($name:ident { $($field:tt: $type:ty),* $(,)? })*) => {
        compiles! { $(let _ = $name { $($field: crate::uses::any::<$type>()),* };)* }
    };
}

/// The public fields of structs that have private ones too.
macro_rules! some_fields {
    ($($name:ident { $($field:tt: $type:ty),* $(,)? })*) => {
        compiles! { $($(let _: &$type = &crate::uses::any::<$name>().$field;)*)* }
    };
}

/// A literal of each variant, and a match without a wildcard, which a new variant breaks.
macro_rules! enums {
    ($($name:ident {
        $($variant:ident $(($($part:ty),*))? $({ $($field:ident: $type:ty),* })?),* $(,)?
    })*) => {
        compiles! { $({
            // This does not work through a type alias.
            { use $name::{$($variant),*}; }
            $(let _: $name = $name::$variant $(($(crate::uses::any::<$part>()),*))?
                $({ $($field: crate::uses::any::<$type>()),* })?;)*
            match crate::uses::any::<$name>() { $($name::$variant { .. } => {})* }
        })* }
    };
}

macro_rules! methods {
    ($($name:ty { $($method:ident($($argument:ty),*) -> $result:ty),* $(,)? })*) => {
        compiles! { $($(let _: $result = <$name>::$method($(crate::uses::any::<$argument>()),*);)*)* }
    };
}

macro_rules! functions {
    ($($($name:ident)::+($($argument:ty),*) -> $result:ty,)*) => {
        compiles! { $(let _: $result = $($name)::+($(crate::uses::any::<$argument>()),*);)* }
    };
}

macro_rules! constants {
    ($($($name:ident)::+: $type:ty,)*) => {
        compiles! { $(let _: &$type = &$($name)::+;)* }
    };
}

macro_rules! traits {
    ($($name:ty: $($bound:path),*;)*) => {
        compiles! { $({
            fn implements<T>() where $(T: $bound),* {}
            implements::<$name>();
        })* }
    };
}
