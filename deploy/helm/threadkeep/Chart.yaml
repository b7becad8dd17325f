apiVersion: v2
name: threadkeep
description: A self-hosted AI chat. Install it whole, or as one release for each service.
type: application
version: 0.1.0
appVersion: "0.1.0"
# For the preStop sleep action.
kubeVersion: ">=1.30.0-0"
