module attributes {dlti.dl_spec = #dlti.dl_spec<index = "32">} { // error: 'builtin.module' op has an invalid layout for 'index': the width must be an integer from 1 to 16777215
}

// -----
module {
  module attributes {dlti.dl_spec = #dlti.dl_spec<index = dense<32> : vector<2xi64>>} { // error: 'builtin.module' op has an invalid layout for 'index': the width must be an integer from 1 to 16777215
  }
}
