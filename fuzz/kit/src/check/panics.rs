//! Catching the panics of a pass without printing them.
//!
//! Reducing a failure repeats a panic hundreds of times. Only a panic hook can silence a panic or
//! learn its location, and a process has one hook. So the first call of [`catch`] installs a hook
//! permanently. Outside `catch`, that hook forwards each panic to the hook that was there before.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Whether this thread is inside `catch`.
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    /// The location and message of the last panic inside `catch`.
    static MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// What `work` returns, or the location and message of its panic.
pub(super) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(install_hook);

    let was_catching = IS_CATCHING.replace(true);
    MESSAGE.take();
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|payload| MESSAGE.take().unwrap_or_else(|| describe_resumed(&*payload)))
}

/// The hook has not seen a panic that began on another thread, and was resumed on this one.
fn describe_resumed(payload: &(dyn Any + Send)) -> String {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
    format!("panicked on another thread:\n{message}")
}

fn install_hook() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if IS_CATCHING.get() {
            MESSAGE.set(Some(info.to_string()));
        } else {
            previous_hook(info);
        }
    }));
}
