package ironic

import "testing"

func TestSecretsThatIronicWouldShowInAStoredStepAreFound(t *testing.T) {
	for args, want := range map[string]string{
		`{"settings": [{"name": "Turbo", "value": "On"}, {"name": "SetupPassword", "value": "a"}]}`: "SetupPassword",
		`{"settings": [{"name": "AdminPwd", "value": 1234}]}`:                                       "AdminPwd",
		`{"setting": {"name": "AccountPassword", "value": "a"}}`:                                    "AccountPassword",
		`{"images": [{"url": "http://host/a", "password": "a"}]}`:                                   "password",
		`{"settings": {"AdminPwd": "a"}}`:                                                           "AdminPwd",

		// Ironic masks these.
		`{"password": "a", "settings": {"SetupPassword": "a"}}`: "",
		`{"passwords": [{"password": "a"}]}`:                    "",

		// These are no secrets.
		`{"settings": [{"name": "PasswordStatus", "value": "Unlocked"}, {"name": "MinimumPasswordLength", "value": 8}]}`: "",
		`{"settings": [{"name": "PowerOnPassword", "value": "Disabled"}, {"name": "SetupPassword", "value": ""}]}`:       "",
		`{"settings": [{"name": "SecureBoot", "value": "Custom"}, {"name": "PCIPassthrough", "value": "Auto"}]}`:         "",
	} {
		var decoded Document
		if err := decode([]byte(args), &decoded); err != nil {
			t.Fatal(err)
		}
		if got := UnmaskedSecret(decoded); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}
