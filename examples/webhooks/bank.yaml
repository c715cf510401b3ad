# With a server running:
#
#   curl -X PUT localhost:8080/api/secrets/bank_token -d made-up-token
#   attacca apply examples/webhooks
#   attacca start checkout --input '{"order": "A-1"}'
#   curl localhost:8080/api/webhook/bank -H 'X-Token: made-up-token' -d '{"id": "p-1", "type": "paid", "order": "A-1", "cents": 1250}'
#   attacca webhooks deliveries bank
id: bank
name: bank
verifier: HEADER_BASED
headers:
  X-Token: ${workflow.secrets.bank_token}
idPath: $.id
receiverWorkflowNamesToVersions:
  checkout: 1
