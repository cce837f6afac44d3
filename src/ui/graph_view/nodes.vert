#version 300 es
layout(location = 0) in vec2 position;
layout(location = 1) in float radius;
layout(location = 2) in vec4 slice0;
layout(location = 3) in vec4 slice1;
layout(location = 4) in vec4 slice2;
layout(location = 5) in vec4 slice3;
layout(location = 6) in vec4 slice4;
layout(location = 7) in vec4 slice5;
// xy: the camera centre. zw: the scale from layout to clip space.
uniform vec4 view;
// x: the radius scale. y, z: the minimum and maximum radius. w: device pixels per CSS pixel.
uniform vec4 radius_params;
flat out vec4 s0, s1, s2, s3, s4, s5;
flat out float pixel_radius;

void main() {
  gl_Position = vec4((position - view.xy) * view.zw, 0.0, 1.0);
  pixel_radius = clamp(radius * radius_params.x, radius_params.y, radius_params.z) * radius_params.w;
  gl_PointSize = 2.0 * pixel_radius + 2.0;
  s0 = slice0; s1 = slice1; s2 = slice2; s3 = slice3; s4 = slice4; s5 = slice5;
}
