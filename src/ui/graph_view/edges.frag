#version 300 es
precision mediump float;
in vec4 edge_colour;
out vec4 colour;

void main() {
  colour = edge_colour;
}
