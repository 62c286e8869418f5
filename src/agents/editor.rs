//! What the agents that live in VS Code and its forks have in common: the editor's folders, and its way of naming
//! files and models.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::home::{self, Variable};
use crate::formats::windows_path;

pub const PORTABLE: Variable = Variable::overriding("VSCODE_PORTABLE");
pub const APP_DATA: Variable = Variable::overriding("VSCODE_APPDATA");
pub const SYSTEM_APP_DATA: Variable =
    if cfg!(windows) { Variable::new("APPDATA", "~/AppData/Roaming") } else { home::XDG_CONFIG_HOME };

/// The `User` folder of VS Code, then those of its other builds, of these forks and of its servers, if they exist.
pub fn user_folders(forks: &[&str]) -> Vec<PathBuf> {
    let app_data = APP_DATA.moved().unwrap_or_else(|| {
        if cfg!(target_os = "macos") {
            home::absolute("~/Library/Application Support".as_ref())
        } else {
            SYSTEM_APP_DATA.folder()
        }
    });
    let builds = ["Code - Insiders", "VSCodium"].iter().chain(forks).map(|build| app_data.join(build).join("User"));
    let servers = ["~/.vscode-server/data/User", "~/.vscode-remote/data/User"].map(|it| home::absolute(it.as_ref()));
    let portable = PORTABLE.moved().map(|folder| folder.join("user-data/User"));
    let others = builds.chain(servers).filter(|folder| folder.is_dir());
    portable.into_iter().chain([app_data.join("Code/User")]).chain(others).collect()
}

/// The path in a URI such as `file:///c%3A/shop` or `vscode-remote://wsl%2Bubuntu/srv/shop`.
pub fn path_of_uri(uri: &str) -> Option<String> {
    let (scheme, rest) = uri.split_once("://")?;
    let (host, path) = rest.split_at(rest.find('/')?);
    let path = percent_decode_str(path.split(['#', '?']).next()?).decode_utf8_lossy();
    Some(if windows_path::has_drive(&path[1..]) {
        path[1..2].to_uppercase() + &path[2..].replace('/', "\\")
    } else if scheme == "file" && !matches!(host, "" | "localhost") {
        format!(r"\\{host}{}", path.replace('/', "\\"))
    } else {
        path.into_owned()
    })
}

/// The id of a model that is known by its label, such as `Gemini 3.1 Pro (Low)` or `GPT-4o • 0x`.
pub fn model_of_label(label: &str) -> Option<String> {
    let words: Vec<&str> = label.split(['(', '•']).next()?.split_whitespace().collect();
    if words.is_empty() { None } else { Some(words.join("-").to_lowercase()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_gives_the_path_as_its_own_system_writes_it() {
        for (uri, path) in [
            ("file:///srv/caf%C3%A9%20shop", Some("/srv/café shop")),
            ("file:///c%3A/Users/me", Some(r"C:\Users\me")),
            ("file://nas/home/me", Some(r"\\nas\home\me")),
            ("vscode-remote://wsl%2Bubuntu/srv/shop", Some("/srv/shop")),
            ("file:///srv/a.rs#1-20", Some("/srv/a.rs")),
            ("untitled:Untitled-1", None),
        ] {
            assert_eq!(path_of_uri(uri).as_deref(), path);
        }
    }
}
