//! The `#[class]` attribute. Use it through the crate `tierce`, which documents it.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Error, FnArg, ImplItem, ImplItemFn, ItemImpl, LitStr, Result, Type};

#[proc_macro_attribute]
pub fn class(options: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut name = None;
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("name") {
            return Err(option.error("expected `name = \"…\"`"));
        }
        name = Some(option.value()?.parse::<LitStr>()?.value());
        Ok(())
    });
    syn::parse_macro_input!(options with parser);
    expand(name, syn::parse_macro_input!(item)).unwrap_or_else(Error::into_compile_error).into()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Method,
    Constructor,
    Getter,
    Setter,
    Skipped,
}

#[derive(Default)]
struct Options {
    role: Role,
    name: Option<String>,
}

/// Reads and removes the `#[js(…)]` attributes.
fn take_options(attributes: &mut Vec<Attribute>) -> Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("js")) {
        attribute.parse_nested_meta(|option| {
            match option.path.require_ident()?.to_string().as_str() {
                "constructor" => options.role = Role::Constructor,
                "get" => options.role = Role::Getter,
                "set" => options.role = Role::Setter,
                "skip" => options.role = Role::Skipped,
                "name" => options.name = Some(option.value()?.parse::<LitStr>()?.value()),
                _ => return Err(option.error("expected `constructor`, `get`, `set`, `skip` or `name = \"…\"`")),
            }
            Ok(())
        })?;
    }
    Ok(options)
}

fn expand(name: Option<String>, mut block: ItemImpl) -> Result<TokenStream> {
    let class = block.self_ty.clone();
    let (Type::Path(path), true) = (&*class, block.generics.params.is_empty() && block.trait_.is_none()) else {
        return Err(Error::new_spanned(
            &block.self_ty,
            "expected the inherent `impl` of a type with no generic parameters",
        ));
    };
    let name = name.or_else(|| path.path.segments.last().map(|last| last.ident.to_string()));
    let mut members = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item {
            let options = take_options(&mut function.attrs)?;
            if options.role != Role::Skipped {
                members.push(member(function, options)?);
            }
        }
    }
    Ok(quote! {
        #block

        impl ::tierce::Class for #class {
            const NAME: &'static str = #name;

            fn describe(class: &mut ::tierce::ClassBuilder<'_, Self>) {
                #(#members;)*
            }
        }

        impl ::tierce::IntoJs for #class {
            fn into_js(self, cx: &mut ::tierce::Context) -> ::tierce::Result<::tierce::Value> {
                ::core::result::Result::Ok(::tierce::Instance::new(cx, self).into())
            }
        }
    })
}

/// The statement that adds one function to the class.
fn member(function: &ImplItemFn, options: Options) -> Result<TokenStream> {
    let (signature, function) = (&function.sig, &function.sig.ident);
    let rust_name = function.to_string();
    let bare_name = rust_name.trim_start_matches("r#");
    let bare_name = bare_name.strip_prefix("set_").filter(|_| options.role == Role::Setter).unwrap_or(bare_name);
    let name = options.name.unwrap_or_else(|| bare_name.to_lower_camel_case());

    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (index, input) in signature.inputs.iter().enumerate() {
        match input {
            FnArg::Receiver(_) => {}
            // The only reference that can be a parameter is the context.
            FnArg::Typed(input) if matches!(*input.ty, Type::Reference(_)) => arguments.push(quote!(cx)),
            FnArg::Typed(input) => {
                let (argument, kind) = (format_ident!("argument_{index}"), &input.ty);
                parameters.push(quote!(#argument: #kind));
                arguments.push(quote!(#argument));
            }
        }
    }

    let Some(receiver) = signature.receiver() else {
        let closure =
            quote!(|cx: &mut ::tierce::Context, #(#parameters),*| { let _ = &cx; Self::#function(#(#arguments),*) });
        return match (options.role, signature.asyncness) {
            (Role::Constructor, None) => Ok(quote!(class.constructor(#closure))),
            (Role::Method, None) => Ok(quote!(class.static_method(#name, #closure))),
            (Role::Method, Some(_)) => Ok(quote!(class.static_async_method(#name, #closure))),
            _ => Err(Error::new_spanned(signature, "a constructor cannot be async, and an accessor needs `self`")),
        };
    };
    let add = match options.role {
        _ if receiver.reference.is_none() || signature.asyncness.is_some() => {
            return Err(Error::new_spanned(
                signature,
                "a method takes `&self` or `&mut self`; to be async, it returns `cx.promise_of(…)`",
            ));
        }
        Role::Getter => quote!(getter),
        Role::Setter => quote!(setter),
        Role::Method => quote!(method),
        Role::Constructor | Role::Skipped => return Err(Error::new_spanned(receiver, "a constructor has no `self`")),
    };
    let borrow = if receiver.mutability.is_some() { quote!(with_mut) } else { quote!(with) };
    Ok(quote! {
        class.#add(#name, |cx: &mut ::tierce::Context, this: ::tierce::This<::tierce::Instance<Self>>, #(#parameters),*| {
            this.0.#borrow(cx, |this, cx| {
                let result = Self::#function(this, #(#arguments),*);
                ::tierce::Value::new(cx, result)
            })?
        })
    })
}
