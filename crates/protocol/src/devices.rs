//! The devices that `emulate --device` knows. Each has a touch screen, and its size is the screen's in CSS pixels.

use crate::Viewport;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Device {
    pub name: &'static str,
    pub size: Viewport,
    pub pixel_ratio: f64,
    pub kind: DeviceKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeviceKind {
    IPhone,
    IPad,
    AndroidPhone,
    AndroidTablet,
}

const fn device(name: &'static str, width: u32, height: u32, pixel_ratio: f64, kind: DeviceKind) -> Device {
    Device { name, size: Viewport { width, height }, pixel_ratio, kind }
}

/// The start of a name, such as `pixel`, stands for the first device that has it.
pub const DEVICES: &[Device] = &[
    device("iPhone 14", 390, 844, 3.0, DeviceKind::IPhone),
    device("iPhone SE", 375, 667, 2.0, DeviceKind::IPhone),
    device("iPhone 12", 390, 844, 3.0, DeviceKind::IPhone),
    device("iPhone 13", 390, 844, 3.0, DeviceKind::IPhone),
    device("iPhone 14 Pro", 393, 852, 3.0, DeviceKind::IPhone),
    device("iPhone 15", 393, 852, 3.0, DeviceKind::IPhone),
    device("iPhone 15 Pro", 393, 852, 3.0, DeviceKind::IPhone),
    device("iPhone 15 Pro Max", 430, 932, 3.0, DeviceKind::IPhone),
    device("iPhone 16", 393, 852, 3.0, DeviceKind::IPhone),
    device("iPhone 16 Pro", 402, 874, 3.0, DeviceKind::IPhone),
    device("Pixel 7", 412, 915, 2.625, DeviceKind::AndroidPhone),
    device("Pixel 5", 393, 851, 2.75, DeviceKind::AndroidPhone),
    device("Pixel 8", 412, 915, 2.625, DeviceKind::AndroidPhone),
    device("Galaxy S24", 360, 780, 3.0, DeviceKind::AndroidPhone),
    device("Galaxy Tab S4", 712, 1138, 2.25, DeviceKind::AndroidTablet),
    device("iPad", 820, 1180, 2.0, DeviceKind::IPad),
    device("iPad Mini", 768, 1024, 2.0, DeviceKind::IPad),
    device("iPad Pro", 1024, 1366, 2.0, DeviceKind::IPad),
];

/// Case, spaces and dashes do not matter.
pub fn find(name: &str) -> Option<&'static Device> {
    let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let wanted = match plain(name).as_str() {
        "phone" | "mobile" => "iphone".to_owned(),
        "android" => "pixel".to_owned(),
        "tablet" => "ipad".to_owned(),
        other => other.to_owned(),
    };
    let is_of_family = |device: &&Device| device.name.split(' ').next().map(plain).as_ref() == Some(&wanted);
    DEVICES.iter().find(|device| plain(device.name) == wanted).or_else(|| DEVICES.iter().find(is_of_family))
}

impl DeviceKind {
    /// `chrome` is the major version of the browser in use.
    pub fn user_agent(self, chrome: &str) -> String {
        let apple = |platform| {
            format!(
                "Mozilla/5.0 ({platform} 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 \
                 Mobile/15E148 Safari/604.1"
            )
        };
        let android = |mobile| {
            format!(
                "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chrome}.0.0.0 \
                 {mobile}Safari/537.36"
            )
        };
        match self {
            Self::IPhone => apple("iPhone; CPU iPhone OS"),
            Self::IPad => apple("iPad; CPU OS"),
            Self::AndroidPhone => android("Mobile "),
            Self::AndroidTablet => android(""),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_found_by_its_name_or_its_family_and_never_guessed() {
        let names = ["iphone-15", "Pixel", "tablet", "iPhone 1", ""].map(|name| find(name).map(|device| device.name));
        assert_eq!(names, [Some("iPhone 15"), Some("Pixel 7"), Some("iPad"), None, None]);
    }
}
