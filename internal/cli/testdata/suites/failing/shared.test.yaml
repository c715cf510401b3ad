mocks: {charge: {}, chargee: {}}
tests: [{name: passes, workflow: order}]
