//! The derive of `samerun_sdk::Input`, which that trait describes.
//!
//! Names and shapes are read by serde's own rules, so that they fit the type's `Deserialize`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use serde_derive_internals::ast::{Container, Data, Field, Style, Variant};
use serde_derive_internals::attr::TagType;
use serde_derive_internals::{Ctxt, Derive};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Expr, Result};

#[proc_macro_derive(Input, attributes(input, serde))]
pub fn derive_input(item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let item = syn::parse_macro_input!(item as DeriveInput);
    implementation(&item).unwrap_or_else(Error::into_compile_error).into()
}

/// This crate's files, each as its path and text. `cargo package` leaves them out of the SDK's crate.
#[cfg(feature = "sources")]
#[doc(hidden)]
#[proc_macro]
pub fn own_files(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let (manifest, license, library) =
        (include_str!("../Cargo.toml"), include_str!("../LICENSE"), include_str!("lib.rs"));
    quote!(&[("Cargo.toml", #manifest), ("LICENSE", #license), ("src/lib.rs", #library)]).into()
}

fn implementation(item: &DeriveInput) -> Result<TokenStream> {
    let context = Ctxt::new();
    let container = Container::from_ast(&context, item, Derive::Deserialize, &format_ident!("__"));
    context.check()?;
    let container = container.ok_or_else(|| unsupported(item, "a union"))?;
    let attributes = &container.attrs;
    if attributes.type_from().or(attributes.type_try_from()).is_some() {
        return Err(unsupported(&item.ident, "serde's `from` and `try_from`"));
    }
    let body = match (&container.data, attributes.tag()) {
        (Data::Struct(style, fields), _) => {
            let style = if attributes.transparent() { Style::Newtype } else { *style };
            contents(style, fields, quote!(keys.clone()))?
        }
        (Data::Enum(variants), TagType::External) => one_of(variants, quote!(None))?,
        (Data::Enum(variants), TagType::Internal { tag }) => one_of(variants, quote!(Some(#tag)))?,
        (Data::Enum(_), _) => {
            return Err(unsupported(&item.ident, "serde's `content` and `untagged`"));
        }
    };
    let (name, mut generics) = (&item.ident, item.generics.clone());
    generics
        .type_params_mut()
        .for_each(|own| own.bounds.push(syn::parse_quote!(::samerun_sdk::Input)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        impl #parameters ::samerun_sdk::Input for #name #arguments #bounds {
            fn declare(keys: ::samerun_sdk::input::Keys) -> ::std::string::String {
                let keys = keys.entering::<Self>();
                #body
            }
        }
    })
}

fn unsupported(at: impl quote::ToTokens, what: &str) -> Error {
    Error::new_spanned(at, format!("`Input` cannot describe {what}"))
}

fn one_of(variants: &[Variant<'_>], tag: TokenStream) -> Result<TokenStream> {
    let variant = |variant: &Variant<'_>| {
        let name = &variant.attrs.name().deserialize_name().value;
        Ok(match variant.style {
            _ if variant.attrs.untagged() => {
                return Err(unsupported(&variant.ident, "serde's `untagged`"));
            }
            Style::Unit => quote!((#name, None)),
            style => {
                let payload = contents(style, &variant.fields, quote!(keys.part()))?;
                quote!((#name, Some(#payload)))
            }
        })
    };
    let read = variants.iter().filter(|variant| !variant.attrs.skip_deserializing());
    let variants = read.map(variant).collect::<Result<Vec<_>>>()?;
    Ok(quote!(keys.variants(#tag, &[#(#variants),*])))
}

/// `keys` is an expression for the attributes of the whole, which a lone field takes on.
fn contents(style: Style, fields: &[Field<'_>], keys: TokenStream) -> Result<TokenStream> {
    let fields: Vec<_> = fields.iter().filter(|field| !field.attrs.skip_deserializing()).collect();
    if let (Style::Newtype, [only]) = (style, &fields[..]) {
        return part(only, keys);
    }
    let parts = fields.iter().map(|field| part(field, quote!(keys.part())));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let names = fields.iter().map(|field| &field.attrs.name().deserialize_name().value);
    Ok(match style {
        Style::Tuple => quote!(#keys.tuple(&[#(#parts),*])),
        _ => quote!(#keys.record(&[#((#names, #parts)),*])),
    })
}

fn part(field: &Field<'_>, mut keys: TokenStream) -> Result<TokenStream> {
    if field.attrs.flatten() {
        return Err(unsupported(field.original, "serde's `flatten`"));
    }
    let mut needs_type = true;
    for attribute in field.original.attrs.iter().filter(|own| own.path().is_ident("input")) {
        attribute.parse_nested_meta(|key| {
            needs_type &= !key.path.is_ident("move") && !key.path.is_ident("one_of");
            add_key(&key, &mut keys)
        })?;
    }
    let own_type = field.ty;
    Ok(match needs_type {
        true => {
            quote_spanned!(own_type.span()=> <#own_type as ::samerun_sdk::Input>::declare(#keys))
        }
        false => quote!(#keys.table(&[])),
    })
}

fn add_key(key: &ParseNestedMeta<'_>, keys: &mut TokenStream) -> Result<()> {
    let name = key.path.get_ident().map(ToString::to_string).unwrap_or_default();
    keys.extend(match name.as_str() {
        "pulse" => quote!(.with("pulse", true)),
        "move" => quote!(.with("type", "move")),
        "min" | "max" | "default" | "one_of" => {
            let value: Expr = key.value()?.parse()?;
            match value {
                // Left to itself, a bare integer would have to fit an `i32`.
                _ if is_bare_integer(&value) => quote!(.with::<i128>(#name, #value)),
                _ => quote!(.with(#name, #value)),
            }
        }
        "item" => {
            let mut item = quote!(keys.part());
            key.parse_nested_meta(|key| add_key(&key, &mut item))?;
            quote!(.with_item(#item))
        }
        _ => return Err(key.error("expected min, max, default, one_of, pulse, move or item")),
    });
    Ok(())
}

fn is_bare_integer(value: &Expr) -> bool {
    match value {
        Expr::Unary(negated) => is_bare_integer(&negated.expr),
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => number.suffix().is_empty(),
        _ => false,
    }
}
