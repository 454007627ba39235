apiVersion: v2
name: docmesh
description: Turns documents into text and typed fields, with a Deployment for each stage
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
