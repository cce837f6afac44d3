#version 300 es
precision highp float;
uniform vec3 background;
flat in vec4 s0, s1, s2, s3, s4, s5;
flat in float pixel_radius;
out vec4 colour;

void main() {
  vec2 offset = (gl_PointCoord - 0.5) * (2.0 * pixel_radius + 2.0);
  float centre_distance = length(offset);
  float count = 1.0 + sign(s1.a) + sign(s2.a) + sign(s3.a) + sign(s4.a) + sign(s5.a);
  // Clockwise from the top.
  float slice_position = count * min(fract(atan(offset.x, -offset.y + 1e-6) / 6.2831853 + 1.0), 0.999);
  vec4 slice_colour = slice_position < 1.0 ? s0 : slice_position < 2.0 ? s1 : slice_position < 3.0 ? s2 : slice_position < 4.0 ? s3 : slice_position < 5.0 ? s4 : s5;
  // An outline in the background colour separates touching nodes. Small nodes have none.
  float outline = smoothstep(2.5, 5.0, pixel_radius) * smoothstep(pixel_radius - 1.4, pixel_radius - 0.4, centre_distance);
  float opacity = slice_colour.a * clamp(pixel_radius + 0.5 - centre_distance, 0.0, 1.0);
  colour = vec4(mix(slice_colour.rgb, background, outline), 1.0) * opacity;
}
