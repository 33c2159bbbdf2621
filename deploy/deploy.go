// Package deploy holds the files that run shelfrank somewhere: a container image, Compose, Kubernetes,
// and the versions of the servers that `shelfrank dev` installs.
package deploy

import _ "embed" // for DevServers

// DevServers pins the conda-forge packages that `shelfrank dev` installs, one NAME=VERSION a line.
//
//go:embed dev-servers.txt
var DevServers string
