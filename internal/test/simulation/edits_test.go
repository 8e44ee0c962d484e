package simulation

// editEachHost makes an ordinary change to each host's configuration, or does something to Ironic by hand.
func (s *simulation) editEachHost() {
	for _, h := range s.hosts {
		s.choose(h.key, []option{
			{"rotate the password", true, func() { h.password++ }},
			{"rename a key of extra", true, func() { h.rack++ }},
			{"change the MAC", true, func() { h.mac++ }},
			{"toggle PXE", true, func() { h.pxe++ }},
			{"change an interface", true, func() { h.vendor++ }},
			{"move the image", true, func() { h.mirror++ }},
			{"toggle the user data's final newline", h.deployed && !h.bare, func() { h.finalNewline = !h.finalNewline }},
			{"change the BIOS", !h.deployed || h.serviced, func() { h.bios++; h.mayService++ }},
			{"change the firmware", h.serviced, h.flash},
			{"change the firmware and the image", h.serviced && !h.erasesOnChange(), func() { h.flash(); h.upgrade() }},
			{"change the image", true, h.upgrade},
			{"change the image, and the password that the BMC has now", h.deployed, func() { h.password++; h.onlyPassword = h.bmcPassword(); h.upgrade() }},
			{"change the user data", !h.bare, func() { h.userData++; h.allowNewContent() }},
			{"deploy", !h.deployed && !h.adopted, func() { h.enrolled, h.deployed = true, true; h.mayWrite++ }},
			{"undeploy", h.deployed, h.undeploy},
			{"remove", h.enrolled, h.remove},
			{"undeploy by hand", h.deployed, func() { s.provisionByHand(h, "deleted"); h.mayWrite++ }},
			{"let someone else redeploy, then remove the deployment", h.deployed, func() { s.redeployByHand(h); h.deployed = false }},
		})
	}
	s.converge()
}

// changeFleet makes one edit that takes several hosts down.
func (s *simulation) changeFleet() {
	running := s.hosts.deployed()
	if len(running) > 0 && s.chance(0.2) {
		s.changePower(running)
		return
	}
	s.editFleet()
	s.converge()
}

// editFleet reports whether the edit gives every host a new system.
func (s *simulation) editFleet() (renewsAll bool) {
	running, space := s.hosts.deployed(), pick(s, s.workspaces...)
	upgrade := func() { s.upgrade(); renewsAll = true }
	s.choose("fleet", []option{
		{"change every image", true, upgrade},
		{"change every image", true, upgrade},
		{"change every image", true, upgrade},
		{"change one image", len(running) > 1, func() { pick(s, running...).upgrade() }},
		{"change all firmware", s.hosts[0].serviced, s.flash},
		{"change all firmware", s.hosts[0].serviced, s.flash},
		{"taint every deployment", true, func() {
			for _, h := range running {
				h.taint()
			}
		}},
		// Under create_before_destroy, Terraform itself forgets such a replacement if its create fails.
		{"fire replace_triggered_by", !space.createBeforeDestroy, func() {
			space.trigger++
			for _, h := range space.hosts.deployed() {
				h.oweReplacement()
			}
		}},
		{"scale in", len(running) > 1, func() {
			for _, i := range s.random.Perm(len(running))[:1+s.random.IntN(len(running)-1)] {
				s.logf("%s: remove", running[i].key)
				running[i].remove()
			}
		}},
	})
	return renewsAll
}

// changePower ends with target_power_state unset, since a node that is created again would be sent it.
func (s *simulation) changePower(running hostList) {
	want := func(hosts hostList, target string) {
		for _, h := range hosts {
			h.power, h.mayChangePower, h.owesReboot = target, target != "power on", target == "rebooting"
		}
		s.converge()
	}
	s.choose("fleet", []option{
		{"reboot every host", true, func() { want(running, "rebooting") }},
		{"power one host off and on", true, func() {
			one := hostList{pick(s, running...)}
			want(one, "power off")
			want(one, "power on")
		}},
	})
	for _, h := range running {
		h.power = ""
	}
	s.applyUntilDone()
}

func (s *simulation) upgrade() {
	for _, h := range s.hosts {
		h.upgrade()
	}
}

func (s *simulation) flash() {
	for _, h := range s.hosts {
		if h.serviced {
			h.flash()
		}
	}
}

func (h *simulatedHost) upgrade() {
	h.image++
	h.allowNewContent()
}

func (h *simulatedHost) flash() {
	h.firmware++
	h.mayService++
}

func (h *simulatedHost) undeploy() {
	if h.deployed {
		h.allowErasure()
	}
	h.deployed = false
}

func (h *simulatedHost) remove() {
	h.undeploy()
	h.enrolled = false
}

func (h *simulatedHost) taint() {
	tainted := h.workspace.state.get(h.at(deploymentType))
	tainted.tainted = true
	h.workspace.state.put(h.at(deploymentType), tainted)
	h.oweReplacement()
}
