package plan

import (
	"maps"
	"net/url"
	"slices"

	"github.com/metalseed/terraform-provider-ironic/internal/bootimage"
	"github.com/metalseed/terraform-provider-ironic/internal/hardware"
	"github.com/metalseed/terraform-provider-ironic/internal/ironic"
	"github.com/metalseed/terraform-provider-ironic/internal/marker"
	"github.com/metalseed/terraform-provider-ironic/internal/userdata"
)

// Content is what a deployment writes to a host.
type Content struct {
	InstanceInfo ironic.Document
	Steps        []hardware.Step
	UserData     string
	// UserDataURL, if set, is where UserData came from. It stands for the data,
	// which a server may generate anew for each request.
	UserDataURL string
	// UserDataVersion tells a wanted rebuild from a repeated one.
	UserDataVersion                   string
	Metadata, NetworkData, VendorData any

	// isNew is set by Following.
	isNew bool
}

// DerivedKeys are the keys of instance_info that Ironic works out from an
// image. Left over from another image, they would win over the new settings.
var DerivedKeys = []string{"image_type", "image_url", "image_checksum", "image_disk_format", "image_os_hash_algo", "image_os_hash_value"}

// TransferKeys are the keys of instance_info that say how an image gets to the disk. They are no content.
var TransferKeys = []string{diskFormatKey, downloadSourceKey}

// ImageKeys are the keys of instance_info that name a file to boot or to write.
var ImageKeys = []string{"image_source", "kernel", "ramdisk", "boot_iso"}

// ImageURLs returns the values of instance_info that may be URLs which a host fetches.
func ImageURLs(info ironic.Document) []string {
	urls := []string{info.Text("image_checksum")}
	for _, key := range ImageKeys {
		urls = append(urls, info.Text(key))
	}
	return urls
}

// AgentURLs returns where a node gets its agent from.
func AgentURLs(node *ironic.Node) []string {
	return []string{node.DriverInfo().Text("deploy_kernel"), node.DriverInfo().Text("deploy_ramdisk")}
}

// contentForm is what a release counts as content.
type contentForm struct {
	url func(url.URL) url.URL
	// withTransfer counts the TransferKeys too.
	withTransfer bool
}

var (
	currentForm = contentForm{url: bootimage.Unsigned}
	// firstForm is that of the first release's markers, and secondForm that of the next.
	firstForm  = contentForm{url: func(address url.URL) url.URL { return address }, withTransfer: true}
	secondForm = contentForm{url: bootimage.FormerUnsigned, withTransfer: true}
)

// imageIdentity reduces instance_info to what ends up on the disk, leaving out
// which server the image and its checksum come from.
func imageIdentity(info ironic.Document, form contentForm) map[string]string {
	identity := make(map[string]string, len(info))
	for key := range info {
		if !form.withTransfer && slices.Contains(TransferKeys, key) {
			continue
		}
		identity[key] = info.Text(key)
		address, err := url.Parse(identity[key])
		switch {
		case err != nil || (address.Scheme != "http" && address.Scheme != "https"):
		case slices.Contains(ImageKeys, key):
			counted := form.url(*address)
			identity[key] = "url:" + counted.RequestURI()
		case key == "image_checksum" || key == "image_os_hash_value":
			identity[key] = "url"
		}
	}
	return identity
}

// ImageChanges lists the keys of instance_info whose change needs a reimage.
func ImageChanges(before, after ironic.Document) []string {
	old, now := imageIdentity(before, currentForm), imageIdentity(after, currentForm)
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return old[key] == now[key] })
}

// userDataIdentity is the URL if there is one, and else the meaning of the data.
func (c Content) userDataIdentity(form contentForm) string {
	if address, ok := c.userDataAddress(form); ok {
		return bootimage.WithPlainCacheURLs(address)
	}
	return userDataMeaning(c.UserData)
}

// userDataMeaning is userdata.Meaning, with a cache's URLs counted the same under http and https.
func userDataMeaning(data string) string {
	if userdata.IsPacked(data) {
		data, _ = userdata.Unpack(data)
	}
	return userdata.Meaning(bootimage.WithPlainCacheURLs(data))
}

func (c Content) userDataAddress(form contentForm) (address string, ok bool) {
	parsed, err := url.Parse(c.UserDataURL)
	if err != nil || c.UserDataURL == "" {
		return "", false
	}
	counted := form.url(*parsed)
	return counted.String(), true
}

// SameButForCacheScheme reports whether two values are equal once a cache's URLs count the same under http and https.
func SameButForCacheScheme(a, b any) bool {
	return bootimage.WithPlainCacheURLs(ironic.Text(a)) == bootimage.WithPlainCacheURLs(ironic.Text(b))
}

// Digest stands for the content in a node's marker.
func (c Content) Digest(nodeUUID string) string {
	return marker.Fingerprint(nodeUUID, bootimage.WithPlainCacheURLs(c.digestInput(currentForm, c.userDataIdentity(currentForm))))
}

// Following returns the content as an edit of what state holds. An earlier release gave one digest to
// URLs that differ in a parameter, so a digest of that form never vouches for edited content.
func (c Content) Following(before Content) Content {
	c.isNew = len(ImageChanges(before.InstanceInfo, c.InstanceInfo)) > 0 || before.userDataIdentity(currentForm) != c.userDataIdentity(currentForm) && c.UserDataURL != ""
	return c
}

// HasDigest reports whether a marker, of any release, stands for this content.
// Earlier releases counted other parts of a URL, and user data by its text.
func (c Content) HasDigest(nodeUUID, digest string) bool {
	if digest == "" {
		return false
	}
	spellings := []string{userDataMeaning(c.UserData)}
	for _, data := range bootimage.CacheSpellings(c.UserData) {
		spellings = append(spellings, userdata.Spellings(data)...)
	}
	return c.hasDigestAmong(nodeUUID, digest, spellings)
}

func (c Content) hasDigestAmong(nodeUUID, digest string, spellings []string) bool {
	forms := []contentForm{currentForm, firstForm}
	if !c.isNew {
		forms = append(forms, secondForm)
	}
	var inputs []string
	for _, form := range forms {
		if address, ok := c.userDataAddress(form); ok {
			spellings = []string{address}
		}
		for _, userData := range spellings {
			for _, input := range bootimage.CacheSpellings(c.digestInput(form, userData)) {
				// A fingerprint is slow on purpose, so each input is tried only once.
				if !slices.Contains(inputs, input) {
					inputs = append(inputs, input)
				}
			}
		}
	}
	return slices.ContainsFunc(inputs, func(input string) bool { return marker.Fingerprint(nodeUUID, input) == digest })
}

func (c Content) digestInput(form contentForm, userData string) string {
	parts := []any{imageIdentity(c.InstanceInfo, form), StepDocuments(c.Steps), userData, c.UserDataVersion, c.Metadata, c.NetworkData}
	if c.VendorData != nil { // The first release had no vendor data, and its digests must still match.
		parts = append(parts, c.VendorData)
	}
	return ironic.Text(parts)
}

// Transition is the request that puts the content on the host of the named node.
func (c Content) Transition(verb ironic.Verb, nodeName string) ironic.Transition {
	return ironic.Transition{Verb: verb, ConfigDrive: c.configDrive(nodeName), Steps: StepDocuments(c.Steps)}
}

// StepDocuments encodes steps for Ironic.
func StepDocuments(steps []hardware.Step) []ironic.Document {
	documents := make([]ironic.Document, len(steps))
	for i, step := range steps {
		documents[i] = ironic.Document{"interface": step.Interface, "step": step.Step, "args": step.Args}
		if step.Priority != nil {
			documents[i]["priority"] = *step.Priority
		}
	}
	return documents
}

// StepsOf is the inverse of StepDocuments, for steps that Ironic shows.
func StepsOf(documents []ironic.Document) []hardware.Step {
	steps := make([]hardware.Step, len(documents))
	for i, document := range documents {
		steps[i] = hardware.Step{Interface: document.Text("interface"), Step: document.Text("step"), Args: document.Object("args")}
	}
	return steps
}
