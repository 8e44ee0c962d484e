package ironic

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Transition is a request for a change of provision state.
type Transition struct {
	Verb Verb
	// ConfigDrive is in the JSON form, from which Ironic builds the image.
	ConfigDrive Document
	// Steps are the clean, deploy or service steps, whichever the verb takes.
	Steps []Document
	// Runbook, if set, is sent in place of Steps. Steps then hold the runbook's steps.
	Runbook        string
	DisableRamdisk bool
	RescuePassword string
}

func (t Transition) request(uuid string) request {
	body := Document{"target": t.Verb}
	req := request{method: http.MethodPut, path: []string{"nodes", uuid, "states", "provision"}, body: body, needs: map[string]Version{}}
	if len(t.ConfigDrive) > 0 {
		body["configdrive"], req.raiseTo = t.ConfigDrive, versionJSONConfigDrive
	}
	if t.ConfigDrive["vendor_data"] != nil {
		req.needs["vendor_data"] = versionVendorData
	}
	if t.Verb == VerbService {
		req.needs["servicing"] = versionService
	}
	if t.DisableRamdisk {
		body["disable_ramdisk"], req.needs["disable_ramdisk"] = true, versionDisableRamdisk
	}
	if slices.ContainsFunc(t.Steps, func(step Document) bool { return step.Text("interface") == "firmware" }) {
		req.needs["a firmware update"] = versionFirmware
	}
	switch {
	case t.Runbook != "":
		body["runbook"], req.needs["a runbook"] = t.Runbook, versionRunbooks
	case t.Verb == VerbRescue:
		body["rescue_password"] = t.RescuePassword
	case t.Verb == VerbClean || t.Verb == VerbService:
		body[string(t.Verb)+"_steps"] = t.Steps
	case len(t.Steps) > 0:
		body["deploy_steps"], req.needs["deploy_steps"] = t.Steps, versionDeploySteps
	}
	return req
}

// Scrub removes the transition's secrets from a last_error, which may quote a failed step.
func (t Transition) Scrub(message string) string {
	return maskSecrets(message, secretsIn(asDecodedJSON(t.request("").body), false))
}

// Supports fails if the server's version cannot take the transition, so that
// a caller can find out before it changes anything.
func (c *Client) Supports(ctx context.Context, transition Transition) error {
	return c.retry(ctx, func() error {
		session, err := c.connect(ctx)
		if err != nil {
			return err
		}
		req := transition.request("")
		if req.raiseTo > session.serverMax {
			return session.tooNew("a config drive (user_data, metadata or network_data)", req.raiseTo)
		}
		return session.requireAll(req.needs)
	})
}

// noServiceByRunbook is how Ironic 29 refuses every servicing by runbook. By then it
// has found the runbook approved for the node, so its steps can be sent in its place.
const noServiceByRunbook = "disable_ramdisk is supported only with manual cleaning"

// Transition starts a change of state on a node last seen as before, and does
// not await it. Verbs are not safe to repeat, so after any failure it looks at
// the node first. It reports false if someone else moved the node meanwhile.
func (c *Client) Transition(ctx context.Context, uuid string, before Status, transition Transition) (started bool, err error) {
	var mayHaveArrived, mustLook bool
	look := func() (moved bool, err error) {
		now, err := c.Nodes().Get(ctx, uuid)
		if err != nil {
			return false, err
		}
		// If it has no free worker, Ironic restores the earlier state but keeps the new provision_updated_at.
		rolledBack := now.State == before.State && strings.Contains(now.LastError, noFreeWorker)
		moved = !rolledBack && (now.State != before.State || now.StateChangedAt != before.StateChangedAt)
		started = moved && mayHaveArrived
		return moved, nil
	}
	send := func() error {
		if mustLook {
			if moved, err := look(); moved || err != nil {
				return err
			}
		}
		err := c.attempt(ctx, transition.request(uuid), nil)
		started, mustLook, mayHaveArrived = err == nil, true, mayHaveArrived || IsDown(err)
		return err
	}
	err = c.retry(ctx, send)
	if transition.Runbook != "" && err != nil && strings.Contains(err.Error(), noServiceByRunbook) {
		if IsMasked(transition.Steps) {
			return false, errors.New("this Ironic cannot service by runbook, and hides a secret in the runbook's steps. Give the action steps in its place")
		}
		transition.Runbook = ""
		err = c.retry(ctx, send)
	}
	if KindOf(err) == WrongState {
		if moved, lookErr := look(); moved || lookErr != nil {
			return started, lookErr
		}
	}
	return started, err
}

// StartPower asks for a power change and does not await it. A reboot whose
// reply is lost is not sent again if the node shows that it began.
func (c *Client) StartPower(ctx context.Context, before *Node, target Verb, timeout time.Duration) error {
	body := Document{"target": target}
	if timeout > 0 {
		body["timeout"] = int(timeout.Seconds())
	}
	changedAt := func(node *Node) string {
		return node.Fields.Object("driver_internal_info").Text("last_power_state_change")
	}
	mayHaveArrived := false
	return c.retry(ctx, func() error {
		if mayHaveArrived {
			now, err := c.Nodes().Get(ctx, before.UUID)
			if err != nil || now.TargetPowerState != "" || changedAt(now) != changedAt(before) {
				return err
			}
		}
		err := c.attempt(ctx, request{method: http.MethodPut, path: []string{"nodes", before.UUID, "states", "power"}, body: body}, nil)
		mayHaveArrived = mayHaveArrived || IsDown(err)
		return err
	})
}

// StartSecureBoot asks for secure boot to be on or off, and does not await it. Some hosts reboot for that.
func (c *Client) StartSecureBoot(ctx context.Context, uuid string, on bool) error {
	return c.call(ctx, request{
		method: http.MethodPut, path: []string{"nodes", uuid, "states", "secure_boot"}, body: Document{"target": on},
		needs: map[string]Version{"changing secure boot": versionSecureBoot},
	}, nil)
}
