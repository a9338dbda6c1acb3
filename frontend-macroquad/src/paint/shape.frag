#version 100
precision highp float;
uniform sampler2D Texture;
varying lowp vec4 color;
varying highp vec3 place;
varying highp vec4 shape;

void main() {
    if (shape.w == 0.0) { // a glyph
        gl_FragColor = color * texture2D(Texture, place.xy).a;
        return;
    }
    vec2 corner = abs(place.xy) - shape.xy + shape.z;
    float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - shape.z;
    if (place.z > 0.0) outside = abs(outside) - place.z * 0.5;
    // An edge fades evenly across a pixel. A glow, marked by a negative softness, fades outwards.
    float glow = clamp(1.0 + outside / shape.w, 0.0, 1.0);
    float edge = clamp(0.5 - outside / shape.w, 0.0, 1.0);
    gl_FragColor = color * (shape.w < 0.0 ? glow * glow * glow : edge);
}
