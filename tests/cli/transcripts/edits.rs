//! What calls changed in files.

use super::codex_calls::{meta, output, script};
use super::*;

const EDITS: &str = "SELECT file, added, removed FROM edits ORDER BY line, file";

#[test]
fn only_calls_that_worked_are_edits() {
    let fixture = with_logs();
    let several = json!([{"old_string": "a\nb", "new_string": "a\nc\nd\n"}, {"old_string": "e\n", "new_string": "e"}]);
    let reported = json!({"toolUseResult": {"structuredPatch": [{"lines": [" kept", "-old", "+new"]}]}});
    let lines = [
        call("s1", 0, "Write", json!({"file_path": "/srv/shop/new.rs", "content": "one\ntwo\n"})),
        result("s1", 1, "ok", false),
        call("s1", 2, "MultiEdit", json!({"file_path": "src/a.rs", "edits": several})),
        result("s1", 3, "ok", false),
        call("s1", 4, "Write", json!({"file_path": "again.rs", "content": "kept\nnew\n"})),
        with(result("s1", 5, "ok", false), reported),
        call("s1", 6, "Edit", json!({"file_path": "failed.rs", "old_string": "a", "new_string": "b"})),
        result("s1", 7, "String to replace not found", true),
        call("s1", 8, "Edit", json!({"file_path": "waiting.rs", "old_string": "a", "new_string": "b"})),
    ];
    fixture.write("logs/s1.jsonl", text(&lines));
    assert_eq!(fixture.sql(EDITS), "new.rs|2|0; src/a.rs|2|1; again.rs|1|1");
    fixture.append("logs/s1.jsonl", text(&[result("s1", 9, "ok", false)]));
    assert_eq!(fixture.sql(EDITS), "new.rs|2|0; src/a.rs|2|1; again.rs|1|1; waiting.rs|1|1");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_patch_is_an_edit_of_each_of_its_files() {
    let patch = "*** Begin Patch\n*** Add File: a.rs\n+one\n*** Update File: b.rs\n@@ fn b\n kept\n-old\n+new\n+more\n\
                 *** Delete File: c.rs\n*** End Patch";
    let changes = json!({"/srv/shop/d.rs": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-old\n+new\n"}});
    let item = json!({"type": "item_completed", "item": {"type": "FileChange", "id": "x", "changes": changes}});
    let fixture = with_logs();
    let lines = [
        meta(0, "t", "legacy"),
        script("a", &format!("await tools.apply_patch({})", json!(patch))),
        output("a", "Script completed"),
        codex_line("event_msg", 2, item),
    ];
    fixture.write("logs/t.jsonl", text(&lines));
    assert_eq!(fixture.sql(EDITS), "a.rs|1|0; b.rs|2|1; c.rs|NULL|NULL; d.rs|1|1");
}
