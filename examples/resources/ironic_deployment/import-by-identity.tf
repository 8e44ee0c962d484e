import {
  to = ironic_deployment.web
  identity = {
    id = "0b7c1f0e-5d4a-4c57-9d0b-3f6a2e8c9a41" # The node's UUID.
  }
}
