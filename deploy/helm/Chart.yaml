apiVersion: v2
name: attacca
description: Nodes of Attacca, a durable workflow orchestrator, on your PostgreSQL
version: 0.1.0
kubeVersion: ">=1.30.0-0"
