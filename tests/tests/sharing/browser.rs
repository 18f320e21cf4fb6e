//! Headless Chromium, driven through its DevTools protocol on a pipe.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    last_id: u64,
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // The protocol is on descriptors 3 and 4. Chromium has no sandbox in a container, and
        // resolves no host.
        let command = "exec chromium --headless --remote-debugging-pipe --no-sandbox --disable-gpu \
                       --disable-dev-shm-usage --disable-background-networking \
                       --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=\"$0\" \
                       3<&0 4>&1 </dev/null >/dev/null 2>&1";
        let mut process = (Command::new("sh").args(["-c", command]).arg(profile.path()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: Value::Null,
            last_id: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let tab = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = browser.call("Target.attachToTarget", tab)["sessionId"].take();
        for domain in ["Page.enable", "Network.enable"] {
            browser.call(domain, json!({}));
        }
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": parameters });
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "is chromium installed?");
        serde_json::from_slice(&bytes).unwrap()
    }

    /// Returns the addresses that the page requested, its own included.
    pub fn open(&mut self, page: &Path) -> Vec<String> {
        self.events.clear();
        self.call(
            "Page.navigate",
            json!({ "url": format!("file://{}", page.display()) }),
        );
        while !self
            .events
            .iter()
            .any(|event| event["method"] == "Page.loadEventFired")
        {
            let event = self.receive();
            self.events.push(event);
        }
        let urls = self
            .events
            .iter()
            .filter_map(|event| event["params"]["request"]["url"].as_str());
        urls.map(String::from).collect()
    }

    pub fn show_as(&mut self, [width, height]: [u32; 2], theme: &str) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
        let features = json!([{ "name": "prefers-color-scheme", "value": theme }]);
        self.call(
            "Emulation.setEmulatedMedia",
            json!({ "features": features }),
        );
    }

    /// This works even where the page's own scripts are disabled.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply = self.call(
            "Runtime.evaluate",
            json!({ "expression": expression, "returnByValue": true }),
        );
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// Moves the mouse to the middle of the element that `expression` gives.
    pub fn point_at(&mut self, expression: &str) {
        let mut event = self.evaluate(&format!(
            "(r => ({{ x: r.x + r.width / 2, y: r.y + r.height / 2 }}))({expression}.getBoundingClientRect())"
        ));
        event["type"] = "mouseMoved".into();
        self.call("Input.dispatchMouseEvent", event);
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe is closed, which waiting does first.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}
