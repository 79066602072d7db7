//! The protocol's two spellings of a JSON value.

use serde_json::Value;

/// One line with sorted keys.
pub(crate) fn compact(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

/// [`compact`], with everything outside printable ASCII written as `\u` escapes.
pub(crate) fn ascii(value: &Value) -> String {
    let mut text = String::new();
    for c in compact(value).chars() {
        if c <= '~' {
            text.push(c);
        } else {
            text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn ascii_sorts_keys_and_escapes_by_utf16_unit() {
        let value = json!({"b": "é🚀\u{7f}\n", "a": [{"z": 1, "y": null}]});
        let expected = r#"{"a":[{"y":null,"z":1}],"b":"\u00e9\ud83d\ude80\u007f\n"}"#;
        assert_eq!(super::ascii(&value), expected);
    }
}
