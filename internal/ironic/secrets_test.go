package ironic

import "testing"

func TestSecretsThatIronicQuotesAreMasked(t *testing.T) {
	for quoted, want := range map[string]string{
		`[{'name': 'SetupPassword', 'value': 'a\'b'}, {'name': 'Turbo', 'value': 'On'}]`: `[{'name': 'SetupPassword', 'value': '******'}, {'name': 'Turbo', 'value': 'On'}]`,
		`{'value': "it's", 'name': 'AdminPwd'}`:                                          `{'value': '******', 'name': 'AdminPwd'}`,
		`Attributes {'Turbo': 'On', 'SysPassword': 1234} are not updated.`:               `Attributes {'Turbo': 'On', 'SysPassword': '******'} are not updated.`,
		`wrong password for 'admin': 'no access'`:                                        `wrong password for 'admin': 'no access'`,
	} {
		if got := maskQuotedSecrets(quoted); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
