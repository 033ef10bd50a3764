// RUN: regionir-opt %s --split-input-file --verify-diagnostics

// Without --allow-unregistered-dialect, text that a declared dialect cannot read is an error.

// expected-error @below {{is not an op of its dialect}}
"math.gamma"() : () -> ()

// -----

// expected-error @below {{is not declared}}
ub.poison {a = #math.mode<up>} : i1

// -----

// expected-error @below {{is repeated}}
ub.poison {a = #dlti.map<"k" = 1, "k" = 2>} : i1

// -----

// expected-error @below {{must not be empty}}
ub.poison {a = #dlti.dl_spec<"" = 1>} : i1

// -----

// expected-error @below {{must have an entry}}
ub.poison {a = #dlti.target_device_spec<>} : i1

// -----

// expected-error @below {{must be a string}}
ub.poison {a = #dlti.target_device_spec<i8 = 1>} : i1

// -----

// expected-error @below {{each value must be}}
ub.poison {a = #dlti.target_system_spec<"CPU" = 1>} : i1
