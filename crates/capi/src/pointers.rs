//! From C's pointers to Rust's references. `name` is the parameter's, for the message.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::{Refusal, Result, TMT_BAD_UTF8, TMT_BAD_VALUE, TMT_NULL_POINTER, refuse};

#[inline]
pub(crate) unsafe fn shared<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

#[inline]
pub(crate) unsafe fn unique<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    unsafe { pointer.as_mut() }.ok_or_else(|| null(name))
}

/// A place to write to, which the caller needn't have initialised.
#[inline]
pub(crate) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    unsafe { unique(pointer.cast(), name) }
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|error| {
        refuse(TMT_BAD_UTF8, format!("byte {} of `{name}` is not UTF-8", error.valid_up_to() + 1))
    })
}

#[inline]
pub(crate) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    check_array(pointer.cast(), count, size_of::<T>(), name)?;
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } })
}

#[inline]
pub(crate) fn check_array(pointer: *const u8, count: usize, size: usize, name: &str) -> Result<()> {
    if pointer.is_null() && count > 0 {
        return Err(null(name));
    }
    // Catches a negative count that was converted to `size_t`.
    if count.checked_mul(size).is_none_or(|bytes| bytes > isize::MAX as usize) {
        return Err(refuse(TMT_BAD_VALUE, format!("`{name}` can't have {count} elements")));
    }
    Ok(())
}

/// Writes as many items as fit in the caller's array, and how many there are in all.
pub(crate) unsafe fn fill<T>(
    items: impl Iterator<Item = T>,
    (pointer, name): (*mut T, &str),
    capacity: usize,
    count: *mut usize,
) -> Result<()> {
    check_array(pointer.cast(), capacity, size_of::<T>(), name)?;
    let count = unsafe { output(count, "count") }?;
    let mut total = 0;
    for item in items {
        if total < capacity {
            unsafe { pointer.add(total).write(item) };
        }
        total += 1;
    }
    count.write(total);
    Ok(())
}

pub(crate) fn owned<T>(object: T) -> *mut T {
    Box::into_raw(Box::new(object))
}

pub(crate) unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        crate::status::call(|| {
            drop(unsafe { Box::from_raw(pointer) });
            Ok(())
        });
    }
}

#[cold]
pub(crate) fn null(name: &str) -> Refusal {
    refuse(TMT_NULL_POINTER, format!("`{name}` is null"))
}
