package ironic

import (
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
)

func TestRepliesAreSortedByWhatCanBeDone(t *testing.T) {
	fault := func(text string) string {
		return Text(Document{"error_message": Text(Document{"faultstring": text})})
	}
	for _, row := range []struct {
		status int
		body   string
		want   Kind
	}{
		{404, fault("Node a could not be found."), NotFound},
		{404, fault("No valid host was found. Reason: No conductor service registered"), NoConductor},
		{404, "<html>Not Found</html>", Other},
		{404, `{"message": "no route"}`, Other},
		{404, `{"error": {"message": "Not Found"}}`, Other},
		{404, `{"error": {"message": "Node a could not be found."}}`, Other},
		{404, fault("Node b could not be found."), Other},
		{404, fault("The resource could not be found."), Other},
		{409, `{"error": {"message": "a node already exists"}}`, Other},
		{409, fault("Node a is locked by host b, please retry"), Locked},
		{409, fault("Node a parent_node b is presently locked and we are unable"), Locked},
		{409, fault("Node a parent_node a is presently locked and we are unable"), Conflict},
		{409, fault("Node a child_node a is presently locked and we are unable"), Conflict},
		{409, fault("A node with name a already exists."), Duplicate},
		{409, fault("Node a is associated with instance b."), Conflict},
		{400, fault(`The requested action "provide" can not be performed on node "a"`), WrongState},
		{500, fault("The concurrent action limit for deploy has been reached"), Busy},
		{503, fault("Requested action cannot be performed due to lack of free conductor workers."), Busy},
		{502, "Bad Gateway", ServerFailure},
		{403, "<html>The proxy denies access</html>", Other},
		{403, fault("Access was denied to the following resource: baremetal:node:create"), Forbidden},
		{500, fault(`"baremetal:driver:get": "role:reader" requires a scope of ['system'], request was made with project scope.`), Forbidden},
		{401, `{"error": {"message": "Incorrect username or password", "code": 401}}`, Denied},
	} {
		reply := gophercloud.ErrUnexpectedResponseCode{URL: "http://127.0.0.1/v1/nodes/a", Actual: row.status, Body: []byte(row.body)}
		if got := refusal(reply).Kind; got != row.want {
			t.Errorf("%d %s: got kind %d, want %d", row.status, row.body, got, row.want)
		}
	}
}

func TestErrorsDoNotEchoSecrets(t *testing.T) {
	long := strings.Repeat("long ", 100) + "hunter2 and its tail"
	for message, body := range map[string]any{
		"bad value " + long + ".":                             Document{"driver_info": Document{"ssh_private_key": long}},
		"bad value, cut: " + long[:510] + "...":               Document{"driver_info": Document{"ssh_private_key": long}},
		"bad value hunter2 in a list":                         Document{"driver_info": Document{"tokens": []string{"one", "hunter2"}}},
		"bad value hunter2 in a step":                         Document{"deploy_steps": []Document{{"args": Document{"password": "hunter2"}}}},
		"bad value hunter2 in a BIOS setting":                 Document{"clean_steps": []Document{{"args": Document{"settings": []Document{{"name": "AdminPwd", "value": "hunter2"}}}}}},
		"bad value hunter2 for ipmi_password":                 Document{"driver_info": Document{"ipmi_password": "hunter2"}},
		"Couldn't apply patch: value 'hunter2'":               Patch{{Op: "add", Path: "/driver_info/redfish_password", Value: "hunter2"}},
		`Schema error: {'user_data': 'a\nhunter2'} is no URL`: Document{"configdrive": Document{"user_data": "a\nhunter2"}},
	} {
		if got := Scrub(message, body); strings.Contains(got, "hunter2") || got[:9] != message[:9] {
			t.Errorf("%q became %q", message, got)
		}
	}
}
