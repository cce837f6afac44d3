#version 300 es
layout(location = 0) in vec2 position;
layout(location = 2) in vec4 slice0;
// xy: the camera centre. zw: the scale from layout to clip space.
uniform vec4 view;
uniform float opacity;
out vec4 edge_colour;

void main() {
  gl_Position = vec4((position - view.xy) * view.zw, 0.0, 1.0);
  edge_colour = vec4(slice0.rgb, 1.0) * slice0.a * opacity;
}
