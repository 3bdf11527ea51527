globals:
  jit:
    any: true
